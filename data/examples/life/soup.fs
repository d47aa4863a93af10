/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Cells that are alive at random.",
  "INPUTS": [
    {"NAME": "density", "TYPE": "float", "DEFAULT": 0.3, "MIN": 0, "MAX": 1, "DESCRIPTION": "The part that is alive."},
    {"NAME": "seed", "TYPE": "long", "DEFAULT": 1, "MIN": 0, "MAX": 1000, "DESCRIPTION": "Picks another start."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}]
}*/

void main() {
  uint bits = uint(X_INDEX) + uint(seed) * 0x9e3779b9u;
  for (int i = 0; i < 3; i++) bits = (bits ^ bits >> 15) * 0x6c8e9cf5u;
  gl_FragColor = vec4(float(bits >> 8) < density * 16777216.0);
}
