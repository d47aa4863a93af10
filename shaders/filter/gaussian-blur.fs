/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Blurs with a Gaussian bell. A wide blur costs no more than a narrow one.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "3 * $sigma + 6 * pow($sigma, 0.75) + 8"},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 4, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "The bell's standard deviation."}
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
  return premultiply(pixel);
}

vec4 finish() {
  return unpremultiply(blurred(gl_FragCoord.xy));
}
