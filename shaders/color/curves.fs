/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Bends tones along a smooth curve through five points, which never overshoots them.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "channel", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3, 4],
     "LABELS": ["rgb", "red", "green", "blue", "alpha"], "DESCRIPTION": "What the curve changes."},
    {"NAME": "blacks", "TYPE": "float", "DEFAULT": 0, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "What 0 becomes."},
    {"NAME": "shadows", "TYPE": "float", "DEFAULT": 0.25, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "What 0.25 becomes."},
    {"NAME": "midtones", "TYPE": "float", "DEFAULT": 0.5, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "What 0.5 becomes."},
    {"NAME": "highlights", "TYPE": "float", "DEFAULT": 0.75, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "What 0.75 becomes."},
    {"NAME": "whites", "TYPE": "float", "DEFAULT": 1, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "What 1 becomes."}
  ]
}*/

// The harmonic mean keeps each piece monotonic.
float slope(float before, float after) {
  return before * after > 0.0 ? 2.0 * before * after / (before + after) : 0.0;
}

// How far a cubic piece from x = 0 to 1 has risen, given its slopes at both ends.
vec4 climb(vec4 x, float rise, float first, float last) {
  vec4 t = clamp(x, 0.0, 1.0);
  return t * (first + t * (3.0 * rise - 2.0 * first - last + t * (first + last - 2.0 * rise)));
}

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec4 rises = vec4(shadows, midtones, highlights, whites) -
               vec4(blacks, shadows, midtones, highlights);
  vec3 inner = vec3(slope(rises.x, rises.y), slope(rises.y, rises.z), slope(rises.z, rises.w));
  vec4 x = 4.0 * pixel;
  vec4 curved = blacks + rises.x * min(x, 0.0) + rises.w * max(x - 4.0, 0.0);
  curved += climb(x, rises.x, rises.x, inner.x) + climb(x - 1.0, rises.y, inner.x, inner.y);
  curved += climb(x - 2.0, rises.z, inner.y, inner.z) + climb(x - 3.0, rises.w, inner.z, rises.w);
  bvec4 chosen = channel == 0 ? bvec4(1, 1, 1, 0) : equal(ivec4(channel), ivec4(1, 2, 3, 4));
  gl_FragColor = mix(pixel, curved, chosen);
}
