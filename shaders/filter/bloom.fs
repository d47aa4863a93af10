/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Makes bright parts glow, also into transparent surroundings.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "6.6 * $sigma + 14"},
    {"NAME": "threshold", "TYPE": "float", "DEFAULT": 0.7, "MIN": 0, "MAX": 4,
     "DESCRIPTION": "Only what a channel has above this glows."},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 16, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "How far the glow spreads."},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 16,
     "DESCRIPTION": "Multiplies the glow, which is added."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [1, 1, 1, 1], "DESCRIPTION": "Tints the glow."}
  ],
  "PASSES": [
    {"TARGET": "cell", "WIDTH": "max(4 * floor(($sigma + 1) / 5), 1 + ($sigma > 2.3))", "HEIGHT": 1},
    {"TARGET": "rows", "X_FILTER": "nearest", "HEIGHT": "$inputImage.height",
     "WIDTH": "ceil($inputImage.width / min(max(4 * floor(($sigma + 1) / 5), 1 + ($sigma > 2.3)), 4)) + 4"},
    {"TARGET": "columns", "X_FILTER": "nearest",
     "WIDTH": "ceil($inputImage.width / min(max(4 * floor(($sigma + 1) / 5), 1 + ($sigma > 2.3)), 4)) + 4",
     "HEIGHT": "ceil($inputImage.height / max(4 * floor(($sigma + 1) / 5), 1 + ($sigma > 2.3))) + 4"},
    {"TARGET": "bell", "X_FILTER": "nearest",
     "WIDTH": "ceil($inputImage.width / max(4 * floor(($sigma + 1) / 5), 1 + ($sigma > 2.3))) + 4",
     "HEIGHT": "ceil($inputImage.height / max(4 * floor(($sigma + 1) / 5), 1 + ($sigma > 2.3))) + 4"},
    {}
  ]
}*/
#include "../common/gaussian.glsl"

vec4 prepare(vec4 pixel) {
  return vec4(max(pixel.rgb - threshold, 0.0) * pixel.a, 0.0);
}

vec4 finish() {
  vec4 pixel = premultiply(IMG_THIS_PIXEL(inputImage));
  vec3 glow = amount * color.a * color.rgb * blurred(vec2(0.0)).rgb;
  float cover = min(max(glow.r, max(glow.g, glow.b)), 1.0);
  return unpremultiply(vec4(pixel.rgb + glow, mix(pixel.a, 1.0, cover)));
}
