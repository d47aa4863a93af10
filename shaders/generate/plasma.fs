/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Draws folds of color that flow like silk.",
  "INPUTS": [
    {"NAME": "scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.05, "MAX": 20,
     "DESCRIPTION": "The size of the folds."},
    {"NAME": "speed", "TYPE": "float", "DEFAULT": 1, "MIN": -10, "MAX": 10,
     "DESCRIPTION": "How fast they flow."},
    {"NAME": "warp", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 3,
     "DESCRIPTION": "How much they curl. At 0 they are straight bands."},
    {"NAME": "hue", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "Shifts the colors, in degrees."}
  ]
}*/

void main() {
  vec2 p = 4.0 * (gl_FragCoord.xy - 0.5 * RENDERSIZE) / (RENDERSIZE.y * scale);
  float time = speed * TIME;
  p += warp * 0.70 * sin(1.1 * p.yx + vec2(0.31, -0.23) * time + vec2(0.5, 2.0));
  p += warp * 0.35 * sin(2.3 * p.yx + vec2(-0.41, 0.37) * time + vec2(4.0, 1.0));
  p += warp * 0.12 * sin(4.7 * p.yx + vec2(0.53, 0.61) * time);
  float phase = 0.8 * p.x + 0.5 * p.y + 0.2 * time + radians(hue);
  vec3 color = vec3(0.58, 0.45, 0.62) + vec3(0.42, 0.36, 0.33) * cos(phase + vec3(0.0, 1.7, 3.2));
  // Each fold is dark in its trough and has a thin sheen on its crest.
  float crest = 0.5 + 0.5 * sin(3.0 * (p.y - 0.6 * p.x));
  color *= 0.12 + 0.88 * crest;
  gl_FragColor = vec4(mix(color, vec3(1.0), 0.45 * pow(max(crest, 1e-3), 40.0)), 1.0);
}
