/* Chooses a grid of tiles, and places their windows. */
#include "ltn-tiling.h"

#include "ltn-halo.h"

enum {
  /* What tiles are cut down to, unless their halos would cost more than the percentage. */
  PIXELS_A_TILE = 1 << 20,
  THRIFTY_PERCENT = 120,
  /* What halos may cost to keep within the device's memory. */
  NEEDY_PERCENT = 400,
};

typedef struct {
  int counts[2]; /* Across and down. */
} Grid;

struct LtnTiling {
  Grid grid;
  GArray *halos;   /* LtnHalo, the widest first. */
  GArray *outputs; /* LtnSize */
  LtnScene scene;  /* The plan's, but that its sources give windows. */
};

/* What one tile of a grid takes. */
typedef struct {
  Grid grid;
  double share;  /* Of the whole plan's pixels. */
  double work;   /* The shares of all tiles. */
  double pixels; /* Of the largest window. */
} Cost;

static int side_of(LtnSize size, guint axis) {
  return axis ? size.height : size.width;
}

static int core_start(int side, int count, int index) {
  int start = (int)((gint64)side * index / count);
  return index == count ? side : start - start % LTN_TILE_ALIGNMENT;
}

/* It has the picture's remainder, so that the last window is aligned too. */
static int window_length(const LtnHalo *halo, guint axis, int count) {
  int side = side_of(halo->size, axis), block = count * LTN_TILE_ALIGNMENT;
  int core = (side + block - 1) / block * LTN_TILE_ALIGNMENT + side % LTN_TILE_ALIGNMENT;
  return MIN(core + 2 * halo->pixels[axis], side);
}

static LtnSize window_size(const LtnHalo *halo, Grid grid) {
  return (LtnSize){window_length(halo, 0, grid.counts[0]), window_length(halo, 1, grid.counts[1])};
}

static const LtnHalo *halo_at(const GArray *halos, guint index) {
  return &g_array_index(halos, LtnHalo, index);
}

static int compare_halo(gconstpointer key, gconstpointer halo) {
  return ltn_halo_compare_sizes(*(const LtnSize *)key, ((const LtnHalo *)halo)->size);
}

static const LtnHalo *find_halo(const LtnTiling *tiling, LtnSize size) {
  return bsearch(&size, tiling->halos->data, tiling->halos->len, sizeof(LtnHalo), compare_halo);
}

guint ltn_tiling_count(const LtnTiling *tiling) {
  return (guint)tiling->grid.counts[0] * tiling->grid.counts[1];
}

LtnRect ltn_tiling_core(const LtnTiling *tiling, LtnSize whole, guint tile) {
  const int *counts = tiling->grid.counts;
  int column = (int)tile % counts[0], row = (int)tile / counts[0];
  int x = core_start(whole.width, counts[0], column), y = core_start(whole.height, counts[1], row);
  return (LtnRect){x,
                   y,
                   {core_start(whole.width, counts[0], column + 1) - x,
                    core_start(whole.height, counts[1], row + 1) - y}};
}

LtnRect ltn_tiling_window(const LtnTiling *tiling, LtnSize whole, guint tile) {
  const LtnHalo *halo = find_halo(tiling, whole);
  if (!halo)
    return (LtnRect){.size = whole};
  LtnRect core = ltn_tiling_core(tiling, whole, tile);
  LtnSize size = window_size(halo, tiling->grid);
  return (LtnRect){CLAMP(core.x - halo->pixels[0], 0, whole.width - size.width),
                   CLAMP(core.y - halo->pixels[1], 0, whole.height - size.height), size};
}

LtnSize ltn_tiling_output_size(const LtnTiling *tiling, guint output) {
  return g_array_index(tiling->outputs, LtnSize, output);
}

static double area_of(LtnSize size) {
  return (double)size.width * size.height;
}

static Cost cost_of(const GArray *halos, Grid grid) {
  Cost cost = {grid};
  double whole = 0;
  for (guint i = 0; i < halos->len; i++) {
    const LtnHalo *halo = halo_at(halos, i);
    double pixels = area_of(window_size(halo, grid));
    whole += halo->steps * area_of(halo->size);
    cost.share += halo->steps * pixels;
    cost.pixels = MAX(cost.pixels, pixels);
  }
  cost.share /= whole;
  cost.work = cost.share * grid.counts[0] * grid.counts[1];
  return cost;
}

static int more_than(int count) {
  return count + 1 + count / 8;
}

static gboolean refuse(const LtnPlan *plan, LtnSize size, const LtnVertex *vertex,
                       const char *reason, int max_side, GError **error) {
  return ltn_fail(error, LTN_ERROR_LIMIT, ltn_scene_place(plan->scene, vertex),
                  "%dx%d is too large for this device, which allows %d pixels a side, and cannot "
                  "be drawn in tiles, since %s",
                  size.width, size.height, max_side, reason);
}

static const LtnStep *find_too_large(const LtnPlan *plan, int max_side) {
  for (guint i = 0; i < plan->steps->len; i++) {
    const LtnStep *step = plan->steps->pdata[i];
    if (step->live && MAX(step->size.width, step->size.height) > max_side)
      return step;
  }
  return NULL;
}

/* The fewest tiles along @axis whose windows the device allows. A tile that is nearly all halo
 * would take almost for ever, so it must be a sixteenth of its window. */
static gboolean fit_side(const LtnPlan *plan, const GArray *halos, guint axis, int max_side,
                         int *count, GError **error) {
  for (guint i = 0; i < halos->len; i++) {
    const LtnHalo *halo = halo_at(halos, i);
    int side = side_of(halo->size, axis), room = max_side - 2 * halo->pixels[axis];
    if (side <= max_side)
      continue;
    if (room < MAX(max_side / 16, 2 * LTN_TILE_ALIGNMENT))
      return refuse(plan, halo->size, halo->cause ?: find_too_large(plan, max_side)->vertex,
                    halo->reason ?: "they would be too small", max_side, error);
    while (window_length(halo, axis, *count) > max_side)
      ++*count;
  }
  return TRUE;
}

/* Of two that cost the same, strips are better: their rows stand together in a file. */
static Cost finer_than(const GArray *halos, Cost cost) {
  const int *counts = cost.grid.counts;
  Cost across = cost_of(halos, (Grid){{more_than(counts[0]), counts[1]}});
  Cost down = cost_of(halos, (Grid){{counts[0], more_than(counts[1])}});
  return across.work * 1.05 < down.work ? across : down;
}

static Grid save_memory(const GArray *halos, Grid grid, double bytes,
                        const LtnPlanOptions *options) {
  Cost cost = cost_of(halos, grid);
  for (double least = cost.work;;) {
    gboolean is_needy = options->max_bytes && bytes * cost.share > (double)options->max_bytes;
    if (!is_needy && !(options->max_pixels && cost.pixels > PIXELS_A_TILE))
      return cost.grid;
    Cost finer = finer_than(halos, cost);
    if (finer.work > least * (is_needy ? NEEDY_PERCENT : THRIFTY_PERCENT) / 100)
      return cost.grid;
    cost = finer;
  }
}

static double bytes_of(const LtnPlan *plan) {
  double bytes = 0;
  for (guint i = 0; i < plan->slots->len; i++)
    bytes += (double)ltn_slot_bytes(ltn_plan_slot(plan, i));
  return bytes;
}

static gboolean wants_tiles(const LtnPlan *plan, const LtnPlanOptions *options) {
  for (guint i = 0; options->max_pixels && i < plan->passes->len; i++)
    if (area_of(((const LtnPass *)plan->passes->pdata[i])->size) > options->max_pixels)
      return TRUE;
  return options->max_bytes && bytes_of(plan) > (double)options->max_bytes;
}

/* It must save enough to be worth it: a picture that stays whole would be drawn for every tile. */
static gboolean pays(const GArray *halos, Grid grid) {
  return cost_of(halos, grid).share < 0.75;
}

gboolean ltn_tiling_choose(const LtnPlan *plan, const LtnPlanOptions *options, LtnTiling **tiling,
                           GError **error) {
  const LtnStep *large = find_too_large(plan, options->max_side);
  if (options->disabled & LTN_SPEEDUP_TILES)
    return !large ||
           refuse(plan, large->size, large->vertex, "they are off", options->max_side, error);
  if (!large && !wants_tiles(plan, options))
    return TRUE;
  g_autoptr(GArray) halos = ltn_halos_find(plan);
  Grid grid = {{1, 1}};
  for (guint axis = 0; axis < 2; axis++)
    if (!fit_side(plan, halos, axis, options->max_side, &grid.counts[axis], error))
      return FALSE;
  grid = save_memory(halos, grid, bytes_of(plan), options);
  if (large || pays(halos, grid)) {
    *tiling = g_new0(LtnTiling, 1);
    **tiling =
        (LtnTiling){grid, g_steal_pointer(&halos), g_array_new(FALSE, FALSE, sizeof(LtnSize))};
  }
  return TRUE;
}

void ltn_tiling_free(LtnTiling *tiling) {
  g_array_unref(tiling->halos);
  g_array_unref(tiling->outputs);
  g_free(tiling->scene.facts);
  g_free(tiling);
}

static void shrink(const LtnTiling *tiling, LtnSize *size) {
  *size = ltn_tiling_window(tiling, *size, 0).size;
}

void ltn_tiling_shrink(LtnPlan *plan) {
  LtnTiling *tiling = plan->tiling;
  guint count = plan->scene->graph->vertices->len;
  tiling->scene = *plan->scene;
  tiling->scene.facts = g_memdup2(plan->scene->facts, count * sizeof(LtnFacts));
  plan->scene = &tiling->scene;
  for (guint i = 0; i < count; i++)
    shrink(tiling, &tiling->scene.facts[i].format.size);
  for (guint i = 0; i < plan->steps->len; i++) {
    LtnStep *step = plan->steps->pdata[i];
    step->whole = step->size;
    shrink(tiling, &step->size);
  }
  for (guint i = 0; i < plan->outputs->len; i++) {
    LtnPlanOutput *output = &g_array_index(plan->outputs, LtnPlanOutput, i);
    g_array_append_val(tiling->outputs, output->format.size);
    shrink(tiling, &output->format.size);
  }
}

/* A wire's size says more to a reader than that of some pass. */
static const LtnHalo *find_largest(const LtnTiling *tiling) {
  const LtnHalo *largest = NULL;
  for (guint i = 0; i < tiling->scene.graph->vertices->len; i++) {
    const LtnHalo *halo = find_halo(tiling, tiling->scene.facts[i].wire.size);
    if (halo && (!largest || area_of(halo->size) > area_of(largest->size)))
      largest = halo;
  }
  return largest ?: halo_at(tiling->halos, 0);
}

char *ltn_tiling_to_text(const LtnTiling *tiling) {
  const LtnHalo *halo = find_largest(tiling);
  const int *counts = tiling->grid.counts;
  LtnSize size = window_size(halo, tiling->grid);
  int around = MAX(counts[0] > 1 ? halo->pixels[0] : 0, counts[1] > 1 ? halo->pixels[1] : 0);
  return g_strdup_printf("%dx%d is drawn in %u tiles, %d across and %d down, each %dx%d with a "
                         "halo of %d pixels; what follows is one tile\n",
                         halo->size.width, halo->size.height, ltn_tiling_count(tiling), counts[0],
                         counts[1], size.width, size.height, around);
}
