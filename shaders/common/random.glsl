// Random numbers from integer arithmetic, which every device does alike.
#pragma once

uint scramble(uint x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

uint hash(ivec3 cell, int stream) {
  uvec3 bits = uvec3(cell);
  uint layer_bits = scramble(bits.z * 0x9e3779b9u + uint(stream) * 0x632be5abu + 1u);
  return scramble(scramble(bits.x + layer_bits) + bits.y);
}

// Three independent numbers, each spread evenly between -1 and 1.
vec3 random3(ivec3 cell, int stream) {
  uint bits = hash(cell, stream);
  return (vec3(ivec3(uvec3(bits, bits >> 10, bits >> 20) & 1023u)) - 511.5) / 512.0;
}
