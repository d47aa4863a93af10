/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Migrates a batch of prestack traces. Gives their image, with time going down, and their number.",
  "INPUTS": [
    {"NAME": "traces", "TYPE": "image", "X_FORMAT": "float",
     "DESCRIPTION": "A SEG-Y file, read with its headers."},
    {"NAME": "velocity", "TYPE": "image", "X_FORMAT": "float", "DEFAULT": [2000],
     "DESCRIPTION": "RMS velocities, spread evenly over the image: one, a list down in time, or a table."},
    {"NAME": "columns", "TYPE": "long", "DEFAULT": 64, "MIN": 1, "MAX": 16384,
     "DESCRIPTION": "Positions in the image."},
    {"NAME": "origin", "TYPE": "point2D", "DEFAULT": [0, 0],
     "DESCRIPTION": "The first position, in the survey's coordinates."},
    {"NAME": "spacing", "TYPE": "point2D", "DEFAULT": [12.5, 0],
     "DESCRIPTION": "From one position to the next."},
    {"NAME": "samples", "TYPE": "long", "DEFAULT": 256, "MIN": 1, "MAX": 16384,
     "DESCRIPTION": "Times in the image, from 0."},
    {"NAME": "interval", "TYPE": "float", "DEFAULT": 0.004, "MIN": 0.000001, "MAX": 0.1,
     "DESCRIPTION": "The seconds between them."},
    {"NAME": "aperture", "TYPE": "float", "DEFAULT": 3000, "MIN": 1, "MAX": 50000,
     "DESCRIPTION": "How far from its midpoint a trace counts. It fades over the last fifth."},
    {"NAME": "weights", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2],
     "LABELS": ["none", "obliquity", "spreading"],
     "DESCRIPTION": "Weigh by the mean cosine of the two rays, or by that and 1 / sqrt(time)."}
  ],
  "X_REQUIRES": {"$traces.columns > 17": "a trace must have 16 columns of header, and then samples"},
  "X_SIZE": {"WIDTH": "$columns", "HEIGHT": "$samples"},
  "X_OUTPUTS": [{"NAME": "out", "CHANNELS": 2}],
  "PASSES": [{"TARGET": "geometry", "FLOAT": true, "WIDTH": 2, "HEIGHT": "$traces.rows"}, {}]
}*/

// The columns of a trace.
const int LIVE = 0, DELAY = 1, INTERVAL = 2, SOURCE = 3, GROUP = 6, FIRST_SAMPLE = 16;

float field(int trace, int column) {
  return X_CELL(traces, trace, column).r;
}

float velocity_here() {
  vec2 part = vec2(X_ROW, X_COLUMN) / max(vec2(samples, columns) - 1.0, 1.0);
  vec2 at = part * vec2(X_ROWS(velocity) - 1, X_COLUMNS(velocity) - 1), t = fract(at);
  int i = int(at.x), j = int(at.y);
  return mix(mix(X_CELL(velocity, i, j).r, X_CELL(velocity, i, j + 1).r, t.y),
             mix(X_CELL(velocity, i + 1, j).r, X_CELL(velocity, i + 1, j + 1).r, t.y), t.x);
}

// Packs what the loop needs of a header into two reads.
vec4 describe(int trace, int part) {
  if (part == 0)
    return vec4(field(trace, SOURCE), field(trace, SOURCE + 1), field(trace, GROUP),
                field(trace, GROUP + 1)) - origin.xyxy;
  return vec4(field(trace, LIVE), field(trace, DELAY), 1.0 / field(trace, INTERVAL), 0.0);
}

float amplitude(int trace, float at) {
  int before = FIRST_SAMPLE + int(at);
  bool recorded = at >= 0.0 && at <= float(X_COLUMNS(traces) - FIRST_SAMPLE - 1);
  return recorded ? mix(field(trace, before), field(trace, before + 1), fract(at)) : 0.0;
}

float weight(float half_time, vec2 legs, float distance) {
  legs = max(legs, 1e-6);
  float obliquity = weights > 0 ? 0.5 * (half_time / legs.x + half_time / legs.y) : 1.0;
  float spreading = weights > 1 ? inversesqrt(legs.x + legs.y) : 1.0;
  return obliquity * spreading * (1.0 - smoothstep(0.8 * aperture, aperture, distance));
}

vec2 migrate() {
  vec2 here = float(X_COLUMN) * spacing, sums = vec2(0.0);
  float half_time = 0.5 * float(X_ROW) * interval, slowness = 1.0 / velocity_here();
  for (int trace = 0; trace < X_ROWS(traces); trace++) {
    vec4 ends = texelFetch(geometry, ivec2(0, trace), 0) - here.xyxy;
    vec4 timing = texelFetch(geometry, ivec2(1, trace), 0), across = ends * slowness;
    vec2 legs = sqrt(half_time * half_time + across.xz * across.xz + across.yw * across.yw);
    float value = weight(half_time, legs, 0.5 * length(ends.xy + ends.zw)) *
                  amplitude(trace, (legs.x + legs.y - timing.y) * timing.z);
    sums += timing.x > 0.0 ? vec2(value, 1.0) : vec2(0.0);
  }
  return sums;
}

void main() {
  if (PASSINDEX == 0)
    gl_FragColor = describe(int(gl_FragCoord.y), int(gl_FragCoord.x));
  else
    gl_FragColor = vec4(migrate(), 0.0, 1.0);
}
