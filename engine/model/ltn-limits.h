/* Every limit on size and nesting. Going past one is an error that names it; docs/limits.md lists
 * them for users. */
#pragma once

enum {
  /* Bytes in a flow, a shader or an included file. */
  LTN_MAX_TEXT_BYTES = 16 << 20,
  /* What a flow may hold beside that, as base64. */
  LTN_MAX_EMBEDDED_BYTES = 1 << 30,
  LTN_MAX_JSON_DEPTH = 64,
  /* In a flow or a header, where an array counts as four and an object as eight. That is more than
   * LTN_MAX_TEXT_BYTES of keyframes or of flat lists can hold as a flow is saved. */
  LTN_MAX_JSON_VALUES = 1 << 23,
  /* Bytes of ids, wires and other text in a flow's nodes, with its sub-flows flattened. */
  LTN_MAX_FLAT_BYTES = 64 << 20,
  /* Faults of one flow that are told. More help nobody, and each costs a search for a name. */
  LTN_MAX_PROBLEMS = 100,
  LTN_MAX_FRAME_RATE = 100000,
  /* Of the folders in which a user's units are looked for. */
  LTN_MAX_UNIT_FOLDER_DEPTH = 4,
  /* Inputs of a batch that are rendered at once. */
  LTN_MAX_BATCH_JOBS = 64,
  /* Nodes in a flow, with its sub-flows flattened. */
  LTN_MAX_NODES = 20000,
  LTN_MAX_FLOW_DEPTH = 32,
  /* Tags in one "needs". */
  LTN_MAX_TAGS = 64,
  /* Of one run: its servers and stages, the tries for one chunk, and the bytes of the frames that
   * it holds for them, though never less than a few frames for each. */
  LTN_MAX_SERVERS = 64,
  LTN_MAX_STAGES = 32,
  LTN_MAX_TRIES = 3,
  LTN_MAX_SPREAD_BYTES = 1 << 30,

  /* Pixels along one side of a frame, and in all. The GL driver may allow fewer. */
  LTN_MAX_SIDE = 65536,
  LTN_MAX_PIXELS = 1 << 28,

  /* Elements of a 1-D array: in one row, in each row of a longer one, and in all. */
  LTN_MAX_UNFOLDED_LENGTH = 16384,
  LTN_FOLDED_WIDTH = 4096,
  LTN_MAX_LENGTH = 1 << 26,
  /* An array file with more elements, rows or cells than these is read in blocks. */
  LTN_MAX_WHOLE_LENGTH = 1 << 24,
  LTN_MAX_WHOLE_ROWS = 16384,
  LTN_MAX_WHOLE_CELLS = 1 << 26,
  /* Also of all that stands above the first row of numbers. */
  LTN_MAX_CSV_LINE_BYTES = 64 << 20,
  LTN_MAX_SEGY_TRACES = 2147483647,
  /* Bytes in a line of a Y4M file, the header of an NPY file, and a word of a PNM file. */
  LTN_MAX_Y4M_LINE_BYTES = 4095,
  LTN_MAX_NPY_HEADER_BYTES = 65535,
  LTN_MAX_PNM_WORD_BYTES = 63,
  /* Of a WAV file; the channels only of one that is written. */
  LTN_MAX_SAMPLE_RATE = 1000000000,
  LTN_MAX_SOUND_CHANNELS = 256,
  /* Numbers in an array constant. */
  LTN_MAX_CONSTANT_NUMBERS = 1 << 16,
  /* Rounds of a repeat, times those of the repeats around it. */
  LTN_MAX_ROUNDS = 10000000,

  /* How long one frame of the editor's preview may take on this machine. */
  LTN_MAX_PREVIEW_FRAME_SECONDS = 5,

  /* How long a network stream may be silent. */
  LTN_MAX_NETWORK_SECONDS = 15,
  /* How long a camera may take to send its first frame, and then be silent without being offline.
   */
  LTN_MAX_CAMERA_START_SECONDS = 10,
  LTN_MAX_CAMERA_SILENCE_SECONDS = 3,
  LTN_MAX_CAMERA_RATE = 1000,

  /* Bytes in the JSON of one message, in the client's first, and in a payload that is no frame. */
  LTN_MAX_MESSAGE_BYTES = 32 << 20,
  LTN_MAX_HELLO_BYTES = 4096,
  LTN_MAX_PAYLOAD_BYTES = 16 << 20,
  /* Values in one message, where an object or an array counts as four. */
  LTN_MAX_MESSAGE_VALUES = 1 << 20,
  /* How long a TLS handshake and the hello may take, and a dropped link is tried again. */
  LTN_MAX_HANDSHAKE_SECONDS = 8,
  LTN_MAX_RETRY_SECONDS = 20,
  /* For ssh to log in, without a person at a terminal and with one, and what it may print first. */
  LTN_MAX_LOGIN_SECONDS = 30,
  LTN_MAX_PASSWORD_SECONDS = 180,
  LTN_MAX_LOGIN_NOISE_BYTES = 64 << 10,
  /* What a worker has beside its time for a frame, to start and to compile. */
  LTN_MAX_COMPILE_SECONDS = 60,
  /* A server's connections: still shaking hands, of one user, and in all. */
  LTN_MAX_STRANGERS = 64,
  LTN_MAX_USER_CONNECTIONS = 32,
  LTN_MAX_CONNECTIONS = 128,
  /* Flows and jobs that a server draws at once. */
  LTN_MAX_CONCURRENCY = 256,
  /* What a server reads ahead of its replies, and a client keeps to rebuild feedback. */
  LTN_MAX_REQUESTS_AHEAD = 6,
  LTN_MAX_BYTES_AHEAD = 256 << 20,

  /* Of one job: servers, tasks (chunks or inputs), and files that it reads or a task writes. */
  LTN_MAX_JOB_SERVERS = 64,
  LTN_MAX_JOB_TASKS = 10000,
  LTN_MAX_JOB_FILES = 100000,
  /* Workers that may die on one task, and servers on which it may fail. */
  LTN_MAX_JOB_TRIES = 3,
  /* How long a job may decode or encode without drawing a frame. */
  LTN_MAX_JOB_SILENCE_SECONDS = 600,
  /* A user's unfinished jobs on one server. */
  LTN_MAX_USER_JOBS = 32,

  /* Entries along one axis of a .cube table, and bytes in one of its lines. */
  LTN_MAX_LUT_1D_SIZE = 65536,
  LTN_MAX_LUT_3D_SIZE = 144,
  LTN_MAX_LUT_LINE_BYTES = 8192,

  /* Pixels along one side of a `text` source. */
  LTN_MAX_TEXT_SIDE = 16384,
  /* Its characters times its size, which keeps Pango's 32-bit lengths from overflowing. */
  LTN_MAX_TEXT_RUN = 200000,

  LTN_MAX_UNIT_OUTPUTS = 8,
  LTN_MAX_UNIT_PASSES = 64,
  /* Images and parameters of a shader, together. */
  LTN_MAX_UNIT_INPUTS = 1024,

  /* Bytes in a name or a number. */
  LTN_MAX_TOKEN_BYTES = 1024,
  /* Tokens in the qualifiers and type of a declaration. */
  LTN_MAX_TYPE_TOKENS = 128,
  /* Tokens in a shader's file, and in the shader once it is preprocessed. */
  LTN_MAX_SHADER_TOKENS = 1 << 20,
  /* Tokens in all the files that it includes, each as often as it is read. */
  LTN_MAX_INCLUDED_TOKENS = 1 << 22,
  /* Tokens that macros take and give on the way there. */
  LTN_MAX_MACRO_TOKENS = 1 << 21,
  /* Tokens in a pass with its calls written out, as a driver writes them. */
  LTN_MAX_SHADER_WEIGHT = 1 << 23,
  /* Of brackets, statements, calls and macros' arguments, each. */
  LTN_MAX_SHADER_NESTING = 200,
  LTN_MAX_INCLUDE_DEPTH = 32,
  LTN_MAX_INCLUDES = 4096,
};
