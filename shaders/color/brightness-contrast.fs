/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Spreads values around middle gray, then shifts them.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "brightness", "TYPE": "float", "DEFAULT": 0, "MIN": -1, "MAX": 1,
     "DESCRIPTION": "Added to every value."},
    {"NAME": "contrast", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 8,
     "DESCRIPTION": "Multiplies the distance from 0.5."}
  ]
}*/

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  gl_FragColor = vec4((pixel.rgb - 0.5) * contrast + 0.5 + brightness, pixel.a);
}
