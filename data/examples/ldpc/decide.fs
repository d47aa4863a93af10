/*{
  "ISFVSN": "2",
  "DESCRIPTION": "The likelier value of each bit: 1 where its LLR is negative.",
  "INPUTS": [{"NAME": "totals", "TYPE": "image", "X_FORMAT": "float"}],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1, "FORMAT": "int"}]
}*/

void main() {
  gl_FragColor = ivec4(IMG_THIS_PIXEL(totals).r < 0.0);
}
