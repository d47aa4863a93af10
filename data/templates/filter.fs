/*{
  "DESCRIPTION": "Changes each pixel of a picture.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float",
     "DEFAULT": 0.5, "MIN": 0, "MAX": 1}
  ]
}*/

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 color = mix(pixel.rgb, pixel.gbr, amount);
  gl_FragColor = vec4(color, pixel.a);
}
