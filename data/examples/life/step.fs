/*{
  "ISFVSN": "2",
  "DESCRIPTION": "One generation of Life. A living cell is 1, and a dead one fades toward 0.",
  "INPUTS": [{"NAME": "cells", "TYPE": "image", "X_FORMAT": "float", "X_WRAP": "repeat"}],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 1}]
}*/

int alive(float x, float y) {
  return int(IMG_PIXEL(cells, gl_FragCoord.xy + vec2(x, y)).r == 1.0);
}

void main() {
  int neighbors = alive(-1.0, -1.0) + alive(0.0, -1.0) + alive(1.0, -1.0) + alive(-1.0, 0.0) +
                  alive(1.0, 0.0) + alive(-1.0, 1.0) + alive(0.0, 1.0) + alive(1.0, 1.0);
  float before = IMG_THIS_PIXEL(cells).r;
  gl_FragColor = vec4(neighbors == 3 || neighbors == 2 && before == 1.0 ? 1.0 : 0.9 * before);
}
