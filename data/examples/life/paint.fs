/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Shows each cell as a square: white if it is alive, and blue for a while after.",
  "INPUTS": [
    {"NAME": "cells", "TYPE": "image", "X_FORMAT": "float"},
    {"NAME": "zoom", "TYPE": "long", "DEFAULT": 4, "MIN": 1, "MAX": 16, "DESCRIPTION": "Pixels to a cell."}
  ],
  "X_SIZE": {"WIDTH": "$WIDTH * $zoom", "HEIGHT": "$HEIGHT * $zoom"}
}*/

void main() {
  float cell = IMG_THIS_PIXEL(cells).r;
  gl_FragColor = vec4(cell == 1.0 ? vec3(1.0) : mix(vec3(0.03, 0.04, 0.08), vec3(0.1, 0.35, 0.7), cell), 1.0);
}
