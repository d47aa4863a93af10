/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Sharpens, by adding the difference between the picture and its blur.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "3 * $sigma + 6 * pow($sigma, 0.75) + 8"},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 1.5, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "The size of the detail to strengthen."},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 10,
     "DESCRIPTION": "How many times the difference is added."},
    {"NAME": "threshold", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Taken off each difference, which spares noise."}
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
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 detail = pixel.rgb - unpremultiply(blurred(gl_FragCoord.xy)).rgb;
  return vec4(pixel.rgb + amount * (detail - clamp(detail, -threshold, threshold)), pixel.a);
}
