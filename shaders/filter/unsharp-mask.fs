/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Sharpens, by adding the difference between the picture and its blur.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "6.6 * $sigma + 14"},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 1.5, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "The size of the detail to strengthen."},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 10,
     "DESCRIPTION": "How many times the difference is added."},
    {"NAME": "threshold", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Taken off each difference, which spares noise."}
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
  return premultiply(pixel);
}

vec4 finish() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 detail = pixel.rgb - unpremultiply(blurred(vec2(0.0))).rgb;
  return vec4(pixel.rgb + amount * (detail - clamp(detail, -threshold, threshold)), pixel.a);
}
