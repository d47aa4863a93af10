/*{
  "DESCRIPTION": "Makes one picture of two.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float",
     "DEFAULT": 0.5, "MIN": 0, "MAX": 1}
  ]
}*/

void main() {
  vec4 below = IMG_THIS_PIXEL(inputImage);
  vec4 above = IMG_THIS_PIXEL(layer);
  gl_FragColor = mix(below, above, amount * above.a);
}
