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

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy), last = ivec2(RENDERSIZE) - 1;
  // A cell of the edge is all four of its own neighbors, and so it stays.
  int reach = int(all(greaterThan(at, ivec2(0))) && all(lessThan(at, last)));
  ivec2 across = ivec2(reach, 0), up = ivec2(0, reach);
  float mean = 0.25 * ((texelFetch(plate, at - across, 0).r + texelFetch(plate, at + across, 0).r) +
                       (texelFetch(plate, at - up, 0).r + texelFetch(plate, at + up, 0).r));
  gl_FragColor = vec4(mean);
  done = vec4(!(abs(mean - texelFetch(plate, at, 0).r) > tolerance * max(abs(mean), 1.0)));
}
