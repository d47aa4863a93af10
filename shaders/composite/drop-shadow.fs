/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Puts a soft shadow behind the opaque parts.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "3 * $sigma + 6 * pow($sigma, 0.75) + 8 + max(abs($offset.x), abs($offset.y))"},
    {"NAME": "offset", "TYPE": "point2D", "DEFAULT": [4, -4], "MIN": [-2000, -2000],
     "MAX": [2000, 2000], "X_UNIT": "pixels", "DESCRIPTION": "Where the shadow falls, in pixels."},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 4, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "How soft it is."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0, 0, 0, 0.7],
     "DESCRIPTION": "Its color and opacity."}
  ],
  "PASSES": [
    {"TARGET": "cell", "WIDTH": "exp2(floor(max(0.75 * log2($sigma + 0.01) - 0.2, 0)))",
     "HEIGHT": 1},
    {"TARGET": "small", "X_FILTER": "nearest",
     "WIDTH": "ceil($inputImage.width / exp2(floor(max(0.75 * log2($sigma + 0.01) - 0.2, 0)))) + 4",
     "HEIGHT": "ceil($inputImage.height / exp2(floor(max(0.75 * log2($sigma + 0.01) - 0.2, 0)))) + 4"},
    {"TARGET": "across", "X_FILTER": "nearest",
     "WIDTH": "ceil($inputImage.width / exp2(floor(max(0.75 * log2($sigma + 0.01) - 0.2, 0)))) + 4",
     "HEIGHT": "ceil($inputImage.height / exp2(floor(max(0.75 * log2($sigma + 0.01) - 0.2, 0)))) + 4"},
    {"TARGET": "bell",
     "WIDTH": "ceil($inputImage.width / exp2(floor(max(0.75 * log2($sigma + 0.01) - 0.2, 0)))) + 4",
     "HEIGHT": "ceil($inputImage.height / exp2(floor(max(0.75 * log2($sigma + 0.01) - 0.2, 0)))) + 4"},
    {}
  ]
}*/
#include "../common/gaussian.glsl"

vec4 prepare(vec4 pixel) {
  return vec4(pixel.a);
}

vec4 finish() {
  vec4 shadow = premultiply(color) * blurred(gl_FragCoord.xy - offset).a;
  return unpremultiply(over(premultiply(IMG_THIS_PIXEL(inputImage)), shadow));
}
