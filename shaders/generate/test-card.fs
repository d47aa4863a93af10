/*{
  "ISFVSN": "2",
  "DESCRIPTION": "A test card: color bars, a gray ramp, a grid, and a hand that turns once in four seconds.",
  "INPUTS": []
}*/

void main() {
  vec2 uv = isf_FragNormCoord;
  vec2 p = (gl_FragCoord.xy - 0.5 * RENDERSIZE) / RENDERSIZE.y;
  float pixel = 1.0 / RENDERSIZE.y;

  // White, yellow, cyan, green, magenta, red, blue and black, at 75%.
  int bar = int(uv.x * 8.0);
  vec3 color = 0.75 * vec3(1 - ((bar >> 1) & 1), 1 - (bar >> 2), 1 - (bar & 1));
  if (uv.y < 0.125)
    color = vec3(uv.x);
  else if (uv.y < 0.25)
    color = vec3(floor(uv.x * 8.0) / 7.0);

  float radius = length(p);
  float angle = TIME * radians(90.0);
  vec2 hand = vec2(sin(angle), cos(angle));
  float from_hand = length(p - hand * clamp(dot(p, hand), 0.0, 0.18)) - 0.008;
  vec2 cell = abs(fract(p * 20.0 + 0.5) - 0.5) / 20.0;
  vec3 face = vec3(mix(0.35, 0.1, smoothstep(0.0, 1.5 * pixel, min(cell.x, cell.y))));
  face = mix(vec3(1.0), face, smoothstep(-pixel, pixel, min(from_hand, 0.21 - radius)));
  gl_FragColor = vec4(mix(face, color, smoothstep(-pixel, pixel, radius - 0.22)), 1.0);
}
