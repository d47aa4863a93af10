/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Puts a color behind the picture.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [1, 1, 1, 1],
     "DESCRIPTION": "What shows through transparent parts."}
  ]
}*/
#include "../common/alpha.glsl"

void main() {
  gl_FragColor = unpremultiply(over(premultiply(IMG_THIS_PIXEL(inputImage)), premultiply(color)));
}
