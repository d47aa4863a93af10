/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Gives the negative.",
  "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]
}*/

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  gl_FragColor = vec4(1.0 - pixel.rgb, pixel.a);
}
