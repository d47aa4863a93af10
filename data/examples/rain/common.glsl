// The Common tab. Each other tab includes it.

// A buffer's red channel, some pixels away from this one.
float near(sampler2D channel, vec2 fragCoord, float x, float y) {
  return texture(channel, (fragCoord + vec2(x, y)) / iResolution.xy).r;
}

float around(sampler2D channel, vec2 fragCoord) {
  return 0.25 * (near(channel, fragCoord, 1.0, 0.0) + near(channel, fragCoord, -1.0, 0.0) +
                 near(channel, fragCoord, 0.0, 1.0) + near(channel, fragCoord, 0.0, -1.0));
}
