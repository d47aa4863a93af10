/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Blurs with a Gaussian bell. A wide blur costs no more than a narrow one.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "6.6 * $sigma + 14"},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 4, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "The bell's standard deviation."}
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
  return unpremultiply(blurred(vec2(0.0)));
}
