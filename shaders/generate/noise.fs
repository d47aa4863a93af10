/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Draws smooth clouds of noise around middle gray.",
  "INPUTS": [
    {"NAME": "size", "TYPE": "float", "DEFAULT": 128, "MIN": 1, "MAX": 8192, "X_UNIT": "pixels",
     "DESCRIPTION": "The size of the largest features."},
    {"NAME": "octaves", "TYPE": "long", "DEFAULT": 4, "MIN": 1, "MAX": 10,
     "DESCRIPTION": "How many layers, each twice as fine."},
    {"NAME": "roughness", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The strength of each layer against the last."},
    {"NAME": "speed", "TYPE": "float", "DEFAULT": 0.25, "MIN": -30, "MAX": 30,
     "DESCRIPTION": "How many times a second it changes."},
    {"NAME": "colored", "TYPE": "bool", "DEFAULT": false,
     "DESCRIPTION": "Give each channel its own noise."},
    {"NAME": "seed", "TYPE": "long", "DEFAULT": 0, "MIN": 0, "MAX": 9999,
     "DESCRIPTION": "Picks another random pattern."}
  ]
}*/
#include "../common/math.glsl"
#include "../common/random.glsl"

vec3 slice(ivec3 cell, vec2 part, int stream) {
  vec3 low = mix(random3(cell, stream), random3(cell + ivec3(1, 0, 0), stream), part.x);
  cell.y++;
  vec3 high = mix(random3(cell, stream), random3(cell + ivec3(1, 0, 0), stream), part.x);
  return mix(low, high, part.y);
}

vec3 value_noise(vec3 at, int stream) {
  ivec3 cell = ivec3(floor(at));
  vec3 part = smoothstep(0.0, 1.0, fract(at));
  return mix(slice(cell, part.xy, stream), slice(cell + ivec3(0, 0, 1), part.xy, stream), part.z);
}

void main() {
  vec3 at = vec3((gl_FragCoord.xy - 0.5 * RENDERSIZE) / size, speed * TIME), sum = vec3(0.0);
  float strength = 1.0, total = 0.0;
  for (int i = 0; i < octaves; i++) {
    sum += strength * value_noise(at, 16 * seed + i);
    total += strength;
    strength *= roughness;
    // Turning each layer hides the lattice.
    at = vec3(2.0 * turn(at.xy, vec2(0.8, 0.6)), at.z) + 0.37;
  }
  gl_FragColor = vec4(0.5 + 0.5 * (colored ? sum : sum.rrr) / total, 1.0);
}
