/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Mirrors the picture.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest"},
    {"NAME": "axis", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2],
     "LABELS": ["horizontal", "vertical", "both"],
     "DESCRIPTION": "horizontal swaps left and right."}
  ]
}*/

void main() {
  bvec2 flipped = bvec2(axis != 1, axis != 0);
  vec2 at = mix(isf_FragNormCoord, 1.0 - isf_FragNormCoord, flipped);
  gl_FragColor = IMG_NORM_PIXEL(inputImage, at);
}
