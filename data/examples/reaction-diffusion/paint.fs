/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Shows the second chemical as coral in deep water.",
  "INPUTS": [
    {"NAME": "amounts", "TYPE": "image"},
    {"NAME": "zoom", "TYPE": "long", "DEFAULT": 4, "MIN": 1, "MAX": 16, "DESCRIPTION": "Pixels to a cell."}
  ],
  "X_SIZE": {"WIDTH": "$WIDTH * $zoom", "HEIGHT": "$HEIGHT * $zoom"}
}*/

void main() {
  float part = 2.5 * IMG_THIS_PIXEL(amounts).g;
  gl_FragColor = vec4(mix(vec3(0.02, 0.1, 0.2), vec3(1.0, 0.55, 0.4), part), 1.0);
}
