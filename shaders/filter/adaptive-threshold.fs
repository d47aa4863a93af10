/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Gives black where a pixel is darker than its surroundings, which cleans up unevenly lit pages.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "6.6 * $sigma + 14"},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 16, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "The size of the surroundings."},
    {"NAME": "offset", "TYPE": "float", "DEFAULT": 0.05, "MIN": -1, "MAX": 1,
     "DESCRIPTION": "How much darker than them a pixel must be."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0.05, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The range of luma over which black turns to white."}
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
#include "../common/color.glsl"
#include "../common/gaussian.glsl"
#include "../common/math.glsl"

vec4 prepare(vec4 pixel) {
  return premultiply(pixel);
}

vec4 finish() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float brighter = luma(pixel.rgb - unpremultiply(blurred(vec2(0.0))).rgb);
  return vec4(vec3(soft_step(brighter + offset, softness)), pixel.a);
}
