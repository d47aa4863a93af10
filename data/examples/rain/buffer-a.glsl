// Buffer A: a drop falls every twelfth frame. It reads no channel.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  vec2 place = fract(0.5 + float(iFrame / 12) * vec2(0.7548777, 0.5698403)) * iResolution.xy;
  float drop = 1.0 - smoothstep(0.0, 9.0, distance(fragCoord, place));
  fragColor = vec4(iFrame % 12 == 0 ? drop : 0.0);
}
