/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Fills the frame with one color.",
  "INPUTS": [
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0.5, 0.5, 0.5, 1], "DESCRIPTION": "The color."}
  ]
}*/

void main() {
  gl_FragColor = color;
}
