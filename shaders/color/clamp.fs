/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Keeps color values within a range, and alpha within 0 to 1.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "low", "TYPE": "float", "DEFAULT": 0, "DESCRIPTION": "The least value."},
    {"NAME": "high", "TYPE": "float", "DEFAULT": 1, "DESCRIPTION": "The greatest value."}
  ]
}*/

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  gl_FragColor = vec4(min(max(pixel.rgb, low), high), clamp(pixel.a, 0.0, 1.0));
}
