/*{
  "DESCRIPTION": "Draws a picture from nothing.",
  "INPUTS": [
    {"NAME": "rings", "TYPE": "float",
     "DEFAULT": 6, "MIN": 1, "MAX": 40},
    {"NAME": "tint", "TYPE": "color",
     "DEFAULT": [1, 0.5, 0.2, 1]}
  ]
}*/

void main() {
  // From the middle, in heights of the picture.
  vec2 p = gl_FragCoord.xy - 0.5 * RENDERSIZE;
  p /= RENDERSIZE.y;
  float wave = sin(6.283 * (length(p) * rings - TIME));
  gl_FragColor = vec4(tint.rgb * (0.5 + 0.5 * wave), 1.0);
}
