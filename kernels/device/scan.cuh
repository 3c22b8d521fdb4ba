// A warp's work on its share of a scan's tile: park its tree, and later finish it.

// Gives lane 31 the share's total. The next tile is fetched as soon as the inputs' registers are
// free, so that loads are always in flight.
DEVICE Acc park(const Params &p, TileInputs &inputs, gp_u32 tile, gp_u32 next, Shelf shelf,
                gp_u32 &faults) {
  Rows<IN_WIDTH> rows(p, tile);
  Acc run[ITEMS];
  inputs.transform(p, rows.first, rows.count, run, faults);
  if (IN_WIDTH < ITEMS) shelf.put<IN_WIDTH>(run);
  __syncwarp();
  fetch(p, inputs, next);
  if (IN_WIDTH < ITEMS) shelf.get<ITEMS>(run);
  return park_tree(p, run, shelf);
}

DEVICE void finish(const Params &p, gp_u32 tile, Shelf shelf, const Acc *boundary, gp_u32 &faults) {
  int warp = warp_index(), lane = lane_index();
  Acc run[ITEMS];
  shelf.get<ITEMS>(run);
  Acc before = resolve_warp(p, run, {boundary[warp], tile == 0 && warp == 0}, boundary[warp + 1]);
  make_results(p, before, run);
  shelf.put<ITEMS>(run);
  __syncwarp();

  Rows<OUT_WIDTH> rows(p, tile);
  if (rows.is_whole()) {
    shelf.get<OUT_WIDTH>(run);
    write_rows<rows.COUNT>(p, run, rows.first, faults);
  } else {
    FOR_ROLLED (int item = lane; item < rows.in_share; item += 32) {
      Acc value = shelf.at(item);
      write_outputs<1>(p, &value, rows.first - lane * OUT_WIDTH + item, 1, faults);
    }
  }
  __syncwarp();
}
