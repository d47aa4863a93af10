/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Puts a soft shadow behind the opaque parts.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "6.6 * $sigma + 14 + max(abs($offset.x), abs($offset.y))"},
    {"NAME": "offset", "TYPE": "point2D", "DEFAULT": [4, -4], "MIN": [-2000, -2000],
     "MAX": [2000, 2000], "X_UNIT": "pixels", "DESCRIPTION": "Where the shadow falls, in pixels."},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 4, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "How soft it is."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0, 0, 0, 0.7],
     "DESCRIPTION": "Its color and opacity."}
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
  return vec4(pixel.a);
}

vec4 finish() {
  vec4 shadow = premultiply(color) * blurred(offset).a;
  return unpremultiply(over(premultiply(IMG_THIS_PIXEL(inputImage)), shadow));
}
