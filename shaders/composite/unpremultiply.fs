/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Divides colors by alpha, which removes the dark fringe of a premultiplied picture.",
  "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]
}*/
#include "../common/alpha.glsl"

void main() {
  gl_FragColor = unpremultiply(IMG_THIS_PIXEL(inputImage));
}
