/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Finds edges: the size of the Sobel gradient, in each color channel.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest"},
    {"NAME": "gain", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 16,
     "DESCRIPTION": "Multiplies the gradient."}
  ]
}*/
#include "../common/gradient.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 dx, dy;
  sobel(1.0, dx, dy);
  gl_FragColor = vec4(gain * sqrt(dx * dx + dy * dy), pixel.a);
}
