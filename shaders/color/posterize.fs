/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Rounds each color channel to a few even levels.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "levels", "TYPE": "long", "DEFAULT": 5, "MIN": 2, "MAX": 256,
     "DESCRIPTION": "How many values there are from 0 to 1."}
  ]
}*/

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float steps = float(levels - 1);
  gl_FragColor = vec4(floor(pixel.rgb * steps + 0.5) / steps, pixel.a);
}
