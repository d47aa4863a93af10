/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Gives black where a pixel is darker than its surroundings, which cleans up unevenly lit pages.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest",
     "X_REACH": "3 * $sigma + 6 * pow($sigma, 0.75) + 8"},
    {"NAME": "sigma", "TYPE": "float", "DEFAULT": 16, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "The size of the surroundings."},
    {"NAME": "offset", "TYPE": "float", "DEFAULT": 0.05, "MIN": -1, "MAX": 1,
     "DESCRIPTION": "How much darker than them a pixel must be."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0.05, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The range of luma over which black turns to white."}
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
#include "../common/color.glsl"
#include "../common/gaussian.glsl"
#include "../common/math.glsl"

vec4 prepare(vec4 pixel) {
  return premultiply(pixel);
}

vec4 finish() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float brighter = luma(pixel.rgb - unpremultiply(blurred(gl_FragCoord.xy)).rgb);
  return vec4(vec3(soft_step(brighter + offset, softness)), pixel.a);
}
