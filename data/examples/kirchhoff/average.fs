/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Divides the image by the number of traces in it.",
  "INPUTS": [{"NAME": "sums", "TYPE": "image", "X_FORMAT": "float"}],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}]
}*/

void main() {
  vec2 sum = IMG_THIS_PIXEL(sums).rg;
  gl_FragColor = vec4(sum.x / max(sum.y, 1.0));
}
