/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Sums each pixel and its eight neighbors with weights of your own.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest", "X_REACH": "$spacing"},
    {"NAME": "top_left", "TYPE": "float", "DEFAULT": 0, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the top left neighbor."},
    {"NAME": "top", "TYPE": "float", "DEFAULT": 0, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the top neighbor."},
    {"NAME": "top_right", "TYPE": "float", "DEFAULT": 0, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the top right neighbor."},
    {"NAME": "left", "TYPE": "float", "DEFAULT": 0, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the left neighbor."},
    {"NAME": "center", "TYPE": "float", "DEFAULT": 1, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the pixel itself."},
    {"NAME": "right", "TYPE": "float", "DEFAULT": 0, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the right neighbor."},
    {"NAME": "bottom_left", "TYPE": "float", "DEFAULT": 0, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the bottom left neighbor."},
    {"NAME": "bottom", "TYPE": "float", "DEFAULT": 0, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the bottom neighbor."},
    {"NAME": "bottom_right", "TYPE": "float", "DEFAULT": 0, "MIN": -64, "MAX": 64,
     "DESCRIPTION": "The weight of the bottom right neighbor."},
    {"NAME": "normalized", "TYPE": "bool", "DEFAULT": false,
     "DESCRIPTION": "Divide by the sum of the weights, unless that is 0."},
    {"NAME": "bias", "TYPE": "float", "DEFAULT": 0, "MIN": -4, "MAX": 4,
     "DESCRIPTION": "Added to the result."},
    {"NAME": "spacing", "TYPE": "long", "DEFAULT": 1, "MIN": 0, "MAX": 256, "X_UNIT": "pixels",
     "DESCRIPTION": "How far away the neighbors are."}
  ]
}*/
#include "../common/math.glsl"

// As far as a neighbor is transparent, the pixel's own color stands in for it.
vec4 at(float x, float y) {
  vec4 pixel = NEIGHBOR(inputImage, float(spacing) * x, float(spacing) * y);
  return vec4(mix(IMG_THIS_PIXEL(inputImage).rgb, pixel.rgb, pixel.a), 1.0);
}

vec4 row(float y, float first, float second, float third) {
  return first * at(-1.0, y) + second * at(0.0, y) + third * at(1.0, y);
}

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec4 sum = row(1.0, top_left, top, top_right) + row(0.0, left, center, right) +
             row(-1.0, bottom_left, bottom, bottom_right);
  gl_FragColor = vec4(bias + sum.rgb / (normalized && abs(sum.a) > 1e-6 ? sum.a : 1.0), pixel.a);
}
