/*{
  "ISFVSN": "2",
  "DESCRIPTION": "One step of the Gray-Scott model on a torus. The channels are the amounts u and v.",
  "INPUTS": [
    {"NAME": "amounts", "TYPE": "image", "X_FORMAT": "float", "X_WRAP": "repeat"},
    {"NAME": "feed", "TYPE": "float", "DEFAULT": 0.055, "MIN": 0, "MAX": 0.1, "DESCRIPTION": "How fast u is added."},
    {"NAME": "kill", "TYPE": "float", "DEFAULT": 0.062, "MIN": 0.03, "MAX": 0.08,
     "DESCRIPTION": "How much faster than that v is taken away."}
  ],
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 2}]
}*/

vec2 at(float x, float y) {
  return IMG_PIXEL(amounts, gl_FragCoord.xy + vec2(x, y)).rg;
}

void main() {
  vec2 here = at(0.0, 0.0);
  vec2 laplacian = at(-1.0, 0.0) + at(1.0, 0.0) + at(0.0, -1.0) + at(0.0, 1.0) - 4.0 * here;
  float reaction = here.x * here.y * here.y;
  gl_FragColor.rg = here + vec2(0.2, 0.1) * laplacian +
                    vec2(feed * (1.0 - here.x) - reaction, reaction - (feed + kill) * here.y);
}
