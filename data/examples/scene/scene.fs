/*{
  "ISFVSN": "2",
  "DESCRIPTION": "A boat with a lateen sail, which stands in for a clip.",
  "INPUTS": [
    {"NAME": "backdrop", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2],
     "LABELS": ["sea", "green", "none"]}
  ]
}*/

// Both give the distance by which a point lies inside.
float left_of(vec2 p, vec2 from, vec2 to) {
  vec2 way = normalize(to - from);
  return way.x * (p.y - from.y) - way.y * (p.x - from.x);
}

float in_stroke(vec2 p, vec2 from, vec2 to, float radius) {
  vec2 line = to - from;
  return radius - distance(p, from + line * clamp(dot(p - from, line) / dot(line, line), 0.0, 1.0));
}

void paint(inout vec4 canvas, vec3 color, float inside) {
  canvas = mix(canvas, vec4(color, 1.0), clamp(inside * RENDERSIZE.y + 0.5, 0.0, 1.0));
}

vec4 shore(vec2 p) {
  const vec2 SUN = vec2(0.5, 0.17);
  vec3 sky = mix(vec3(1.0, 0.72, 0.45), vec3(0.15, 0.42, 0.78), smoothstep(-0.15, 0.45, p.y));
  float cloud = sin(5.0 * p.x + 2.0 * sin(21.0 * p.y)) * sin(27.0 * p.y + sin(11.0 * p.x));
  sky = mix(sky, vec3(1.0, 0.9, 0.85), 0.6 * smoothstep(0.3, 1.0, cloud) * smoothstep(0.1, 0.3, p.y));
  vec4 canvas = vec4(sky + vec3(0.6, 0.4, 0.15) * exp(-7.0 * distance(p, SUN)), 1.0);
  paint(canvas, vec3(1.0, 0.98, 0.85), 0.07 - distance(p, SUN));
  float ridge = 0.03 * sin(9.0 * p.x) + 0.012 * sin(31.0 * p.x) + 0.005 * sin(83.0 * p.x);
  paint(canvas, vec3(0.42, 0.36, 0.55), ridge - 0.14 * p.x - 0.03 - p.y);
  float trees = 0.05 * sin(120.0 * p.x + 3.0 * sin(90.0 * p.y)) * sin(140.0 * p.y);
  paint(canvas, vec3(0.16, 0.38, 0.2) + trees, -ridge - 0.35 * p.x - 0.22 - p.y);
  float depth = 1.0 / max(0.06 - p.y, 0.1);
  float wave = sin(17.0 * depth + 2.0 * sin(7.0 * p.x * depth + 3.0 * depth));
  vec3 sea = mix(vec3(0.02, 0.2, 0.35), vec3(0.15, 0.5, 0.6), 0.14 * depth + 0.15 * wave);
  float glitter = smoothstep(0.0, 1.0, wave) * exp(-60.0 * (p.x - SUN.x) * (p.x - SUN.x));
  paint(canvas, mix(sea, vec3(1.0, 0.85, 0.55), glitter), -0.1 - p.y);
  return canvas;
}

void boat(inout vec4 canvas, vec2 p) {
  const vec2 TACK = vec2(0.3, 0.1), PEAK = vec2(-0.2, 0.68), CLEW = vec2(-0.24, 0.1);
  const vec3 WOOD = vec3(0.25, 0.12, 0.06);
  paint(canvas, WOOD, in_stroke(p, vec2(0.03, 0.0), vec2(0.05, 0.46), 0.007));
  float belly = 0.04 * sin(5.4 * (p.y - 0.1));
  float sail = min(left_of(p, TACK, PEAK), min(left_of(p, PEAK, CLEW) - belly, p.y - 0.1));
  float stripe = smoothstep(0.3, 0.6, sin(34.0 * atan(p.x - PEAK.x - belly, PEAK.y + 0.2 - p.y)));
  vec3 cloth = mix(vec3(1.0, 0.96, 0.88), vec3(0.88, 0.15, 0.12), stripe) * (0.92 + 0.4 * p.x);
  paint(canvas, cloth, p.y < PEAK.y ? sail : -1.0);
  paint(canvas, WOOD, in_stroke(p, TACK, PEAK, 0.006));
  float deck = 0.03 + 0.4 * p.x * p.x - p.y, keel = p.y + 0.06 - 14.0 * pow(abs(p.x), 4.0);
  paint(canvas, abs(deck - 0.025) < 0.008 ? vec3(1.0, 0.75, 0.2) : 1.5 * WOOD, min(deck, keel));
}

void main() {
  vec2 p = (gl_FragCoord.xy - 0.5 * RENDERSIZE) / RENDERSIZE.y;
  vec4 canvas = backdrop == 0 ? shore(p) : vec4(0.05, 0.7 - 0.2 * length(p), 0.2, 1.0);
  if (backdrop == 2) canvas = vec4(0.0);
  boat(canvas, p - vec2(0.4 * sin(TIME) - 0.15, -0.27));
  gl_FragColor = canvas.a > 0.0 ? vec4(canvas.rgb / canvas.a, canvas.a) : canvas;
}
