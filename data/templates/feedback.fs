/*{
  "DESCRIPTION": "Builds on its own last frame.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "decay", "TYPE": "float",
     "DEFAULT": 0.9, "MIN": 0, "MAX": 1}
  ],
  "PASSES": [
    {"TARGET": "last", "PERSISTENT": true, "FLOAT": true}
  ]
}*/

void main() {
  vec2 inward = mix(isf_FragNormCoord, vec2(0.5), 0.01);
  vec4 echo = IMG_NORM_PIXEL(last, inward) * decay;
  gl_FragColor = max(IMG_THIS_PIXEL(inputImage), echo);
}
