/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Lays a layer over a picture, with a blend mode.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image"},
    {"NAME": "mode", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3, 4],
     "LABELS": ["normal", "add", "multiply", "screen", "difference"]},
    {"NAME": "opacity", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1}
  ]
}*/

vec3 blended(vec3 below, vec3 above) {
  if (mode == 1) return below + above;
  if (mode == 2) return below * above;
  if (mode == 3) return below + above - below * above;
  if (mode == 4) return abs(below - above);
  return above;
}

void main() {
  vec4 below = IMG_THIS_PIXEL(inputImage);
  vec4 above = IMG_THIS_PIXEL(layer);
  float cover = above.a * opacity;
  float alpha = cover + below.a * (1.0 - cover);
  vec3 color = mix(above.rgb, blended(below.rgb, above.rgb), below.a);
  gl_FragColor = vec4(mix(below.rgb, color, alpha > 0.0 ? cover / alpha : 0.0), alpha);
}
