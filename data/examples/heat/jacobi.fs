/*{
  "ISFVSN": "2",
  "DESCRIPTION": "One Jacobi round for Laplace's equation: each inner cell becomes the mean of its neighbors.",
  "INPUTS": [
    {"NAME": "plate", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "tolerance", "TYPE": "float", "DEFAULT": 1e-6, "MIN": 0,
     "DESCRIPTION": "A cell is done once a round changes it by no more than this, times its value if that is over 1."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}, {"NAME": "done", "CHANNELS": 1}]
}*/

float at(vec2 offset) {
  return IMG_NORM_PIXEL(plate, isf_FragNormCoord + offset).r;
}

void main() {
  // A cell of the edge is all four of its own neighbors, and so it stays.
  vec2 margin = min(gl_FragCoord.xy, RENDERSIZE - gl_FragCoord.xy);
  vec2 reach = min(margin.x, margin.y) > 1.0 ? 1.0 / RENDERSIZE : vec2(0.0);
  vec2 across = vec2(reach.x, 0.0), up = vec2(0.0, reach.y);
  float mean = 0.25 * ((at(-across) + at(across)) + (at(-up) + at(up)));
  gl_FragColor = vec4(mean);
  done = vec4(!(abs(mean - at(vec2(0.0))) > tolerance * max(abs(mean), 1.0)));
}
