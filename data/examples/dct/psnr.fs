/*{
  "ISFVSN": "2",
  "DESCRIPTION": "The peak signal-to-noise ratio in decibels, from a mean squared error.",
  "INPUTS": [{"NAME": "error", "TYPE": "image", "X_FORMAT": "float"}],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}]
}*/

void main() {
  gl_FragColor = vec4(-10.0 * log(IMG_THIS_PIXEL(error).r) / log(10.0));
}
