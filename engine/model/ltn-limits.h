/* Every limit on size and nesting. Going past one is an error that names it; docs/limits.md lists
 * them for users. */
#pragma once

enum {
  /* Bytes in a flow, a shader or an included file. */
  LTN_MAX_TEXT_BYTES = 16 << 20,
  LTN_MAX_JSON_DEPTH = 64,
  /* Nodes in a flow, with its sub-flows flattened. */
  LTN_MAX_NODES = 20000,
  LTN_MAX_FLOW_DEPTH = 32,

  /* Pixels along one side of a frame, and in all. The GL driver may allow fewer. */
  LTN_MAX_SIDE = 65536,
  LTN_MAX_PIXELS = 1 << 28,

  LTN_MAX_UNIT_OUTPUTS = 8,
  LTN_MAX_UNIT_PASSES = 64,
};
