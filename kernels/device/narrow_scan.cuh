// Takes the place of tile.cuh for narrow inputs, whose accumulators would fill the shelves with too
// few bytes of memory. The shelf's items are then the totals of grains of GRAIN neighbours. Beside
// those the inputs are parked as they are, and loaded again when the grain's prefix is known.

static_assert(IN_WIDTH == GRAIN && OUT_WIDTH == GRAIN, "a grain is one lane's part of a row");

using Grain = Inputs<GRAIN, GRAIN, false>;

// The parked inputs follow the accumulators' columns.
DEVICE char *start_of_grains(Shelf shelf) {
  char *room = (char *)parked;
#define SKIP_COLUMN(field, T) shelf.take_column<T>(room);
  EACH_PART(SKIP_COLUMN)
  return room;
}

template <class T> DEVICE Pack<T, GRAIN> &parked_grain(Shelf shelf, char *&room, int row) {
  return shelf.take_column<Pack<T, GRAIN>>(room).first[shelf.base + row * 32 + lane_index()];
}

// Gives the tree over this lane's grain in a row.
DEVICE void load_grain(const Params &p, Shelf shelf, Rows<GRAIN> rows, int row,
                       Acc (&values)[GRAIN], gp_u32 &faults) {
  Grain grain;
  char *room = start_of_grains(shelf);
#define GET_GRAIN(field, T, address, step) grain.field.word[0] = parked_grain<T>(shelf, room, row);
  EACH_INPUT(GET_GRAIN)
  grain.transform(p, rows.first + row * rows.STRIDE, rows.count - row * rows.STRIDE, values,
                  faults);
  build_run_tree(p, values);
}

DEVICE Acc park(const Params &p, TileInputs &inputs, gp_u32 tile, gp_u32 next, Shelf shelf,
                gp_u32 &faults) {
  FOR_UNROLLED (int row = 0; row < ITEMS; row++) {
    char *room = start_of_grains(shelf);
#define PUT_GRAIN(field, T, address, step)                                                         \
  parked_grain<T>(shelf, room, row) = inputs.field.row(address, row);
    EACH_INPUT(PUT_GRAIN)
  }
  fetch(p, inputs, next);

  Rows<GRAIN> rows(p, tile);
  FOR_UNROLLED (int row = 0; row < ITEMS; row++) {
    Acc values[GRAIN];
    load_grain(p, shelf, rows, row, values, faults);
    shelf.put_at(row * 32 + lane_index(), values[GRAIN - 1]);
  }
  __syncwarp();
  Acc run[ITEMS];
  shelf.get<ITEMS>(run);
  return park_tree(p, run, shelf);
}

DEVICE void resolve_grain(const Params &p, Shelf shelf, Rows<GRAIN> rows, int row, Prefix start,
                          Acc (&values)[GRAIN]) {
  int item = row * 32 + lane_index();
  Prefix before = item > 0 ? Prefix{shelf.at(item - 1), false} : start;
  gp_u32 reported = 0;
  load_grain(p, shelf, rows, row, values, reported);
  resolve_run_tree(p, before, values);
  values[GRAIN - 1] = shelf.at(item);
  make_results(p, before.value, values);
}

DEVICE void finish(const Params &p, gp_u32 tile, Shelf shelf, const Acc *boundary, gp_u32 &faults) {
  int warp = warp_index();
  Prefix start = {boundary[warp], tile == 0 && warp == 0};
  Acc run[ITEMS];
  shelf.get<ITEMS>(run);
  resolve_warp(p, run, start, boundary[warp + 1]);
  shelf.put<ITEMS>(run);
  __syncwarp();

  Rows<GRAIN> rows(p, tile);
  Acc values[ITEMS][GRAIN];
  if (rows.is_whole()) {
    FOR_UNROLLED (int row = 0; row < ITEMS; row++)
      resolve_grain(p, shelf, rows, row, start, values[row]);
    write_rows<ITEMS>(p, values[0], rows.first, faults);
  } else {
    FOR_ROLLED (int row = 0; row < ITEMS; row++) {
      resolve_grain(p, shelf, rows, row, start, values[0]);
      write_outputs<GRAIN>(p, values[0], rows.first + row * rows.STRIDE,
                           rows.count - row * rows.STRIDE, faults);
    }
  }
  __syncwarp();
}
