/* The masked sweep of moment storage on the GPU. A thread block takes a tile of cells with a ring of neighbours around
 * it, and marches along z. In each plane every thread collides its cell and rebuilds its populations. They stream along
 * x and y through shared memory, and along z as partial sums in registers. Meanwhile the next plane is loading. */
#pragma once
#include <type_traits>

OPERATOR bool moves_in_plane(int i) { return velocity(i, 0) || velocity(i, 1); }
enum { IN_PLANE = D == 2 ? Q - 1 : Q - 3, SMALL_RESIDENT = Q == 27 ? 2 : 3 };

template <int WIDTH, int HEIGHT> struct Tile {
  static constexpr int ROW = WIDTH + 2, THREADS = ROW * (HEIGHT + 2);

  /* Returns a thread's cell in the tile; the ring starts at (-1, -1). The rows come first, so that their warps are
   * whole and aligned, and then their ends. In a tile of less than HEIGHT rows, the last threads lie beyond the ring.
   */
  static __device__ int2 place(int thread, int rows) {
    const int end = thread - WIDTH * (rows + 2);
    if (end < 0) return {thread % WIDTH, thread / WIDTH - 1};
    return {end % 2 ? WIDTH : -1, end / 2 - 1};
  }

  static __device__ __forceinline__ void send(float *own, const float f[Q]) {
    int column = 0;
    FOR_EACH_DIRECTION(i)
      if (moves_in_plane(i)) own[THREADS * column++] = f[i];
  }

  static __device__ __forceinline__ void receive(const float *own, float f[Q]) {
    int column = 0;
    FOR_EACH_DIRECTION(i)
      if (moves_in_plane(i)) f[i] = own[THREADS * column++ - ROW * velocity(i, 1) - velocity(i, 0)];
  }
};

/* A thread's cells, from one plane of a tile to the next. Plane 0 lies below the tile, or in 2D is the tile. */
struct BoxColumn {
  uint32_t cell, stride;

  __device__ BoxColumn(const Block *block, const Box &tile, int x, int y)
      : cell(block->origin + block_wrap_x(block, x) + y * block->stride[1] +
             (tile.low[2] - (D == 3)) * block->stride[2]),
        stride(D == 2 ? 0 : block->stride[2]) {}
  __device__ void advance() { cell += stride; }
  /* `reached` is the plane that the column has advanced to. */
  __device__ uint32_t at(int plane, int reached) const { return cell - (reached - plane) * stride; }
};

/* The same in bricks. The thread block first tabulates where each brick's part of each plane begins. */
struct BrickColumn {
  static constexpr int ALONG_X = BRICK_TILE_WIDTH / BRICK_LENGTH + 2, ALONG_Y = BRICK_TILE_HEIGHT / BRICK_SIDE + 2,
                       IN_LAYER = ALONG_X * ALONG_Y, PLANES = D == 2 ? 1 : MOST_TILE_DEPTH + 2;

  /* The thread's brick in the table, and in the low byte its cell in the brick's plane. No register is free for it. */
  static __device__ volatile uint16_t &place() {
    __shared__ uint16_t places[Tile<BRICK_TILE_WIDTH, BRICK_TILE_HEIGHT>::THREADS];
    return places[threadIdx.x];
  }

  static __device__ uint32_t *table() {
    __shared__ uint32_t starts[PLANES * IN_LAYER];
    return starts;
  }

  __device__ BrickColumn(const Block *block, const Box &tile, int x, int y) {
    const int first_x = tile.low[0] / BRICK_LENGTH, first_y = tile.low[1] / BRICK_SIDE;
    for (int k = threadIdx.x; k < (tile.high[2] - tile.low[2] + 2 * (D == 3)) * IN_LAYER; k += blockDim.x) {
      const int row = min(first_y + k / ALONG_X % ALONG_Y, block->bricks.rows_along_y - 1),
                plane = tile.low[2] + k / IN_LAYER;
      table()[k] = brick_start(&block->bricks, first_x + k % ALONG_X, row, plane / BRICK_SIDE) +
                   plane % BRICK_SIDE * BRICK_PLANE;
    }
    place() = (((y + 1) / BRICK_SIDE - first_y) * ALONG_X + brick_along_x(x) - first_x) << 8 |
              (y + 1) % BRICK_SIDE * BRICK_LENGTH | (unsigned)x % BRICK_LENGTH;
  }
  __device__ void advance() {}
  __device__ uint32_t at(int plane, int) const {
    const uint32_t own = place();
    return table()[plane * IN_LAYER + (own >> 8)] + (own & 0xffU);
  }
};

/* With two BUFFERS of shared memory, a plane needs one barrier instead of two. */
template <bool CUMULANT, int FEATURES, int WIDTH, int HEIGHT, int RESIDENT, int BUFFERS, bool BRICKS>
static __global__ __launch_bounds__(Tile<WIDTH, HEIGHT>::THREADS,
                                    blocks_that_fit(Tile<WIDTH, HEIGHT>::THREADS,
                                                    RESIDENT)) void hot_update(const __grid_constant__ StepArguments a,
                                                                               int depth, int first_y, int first_z) {
  using T = Tile<WIDTH, HEIGHT>;
  constexpr bool MAY_LIST = HEIGHT == 8 && FEATURES & FEATURE_FORCE;
  extern __shared__ float streamed[];
  const LatticeView *view = &a.view;
  const Block *block = &view->block;
  const int features = features_in_use(view, FEATURES);

  const int3 corner = {(int)blockIdx.x * WIDTH, (D == 2 ? a.first : 0) + first_y + (int)blockIdx.y * HEIGHT,
                       D == 2 ? 0 : a.first + first_z + (int)blockIdx.z * depth};
  const Box tile = BRICKS || (MAY_LIST && a.tiles) ? a.tiles[a.first + blockIdx.x]
                                                   : Box{{corner.x, corner.y, corner.z},
                                                         {block->size[0], D == 2 ? a.first + a.count : block->size[1],
                                                          D == 2 ? 1 : min(corner.z + depth, a.first + a.count)}};
  const int rows = BRICKS ? tile.high[1] - tile.low[1] : HEIGHT;
  const int2 place = T::place(threadIdx.x, rows);
  const int x = tile.low[0] + place.x, y = tile.low[1] + place.y, z = D == 2 ? 0 : tile.low[2];
  std::conditional_t<BRICKS, BrickColumn, BoxColumn> column(block, tile, min(x, tile.high[0]), min(y, tile.high[1]));
  __shared__ volatile int planes; /* in shared memory, since no register is free */
  if (D == 3 && threadIdx.x == 0) planes = tile.high[2] - z + 2;
  if (D == 3 || BRICKS) __syncthreads();
  if (place.y > rows) return;
  const bool inside = (unsigned)place.x < WIDTH && (unsigned)place.y < rows && x < tile.high[0] && y < tile.high[1];
  const bool needs_mask = inside || features & (FEATURE_DISPATCH | FEATURE_EDDY_FIELD);
  const uint32_t seed = dither_seed(view);
  const uint32_t global_stride = (uint32_t)block->domain[0] * (uint32_t)block->domain[1];
  uint32_t global_cell = (uint32_t)block_global_index(block, x, y, z) - (D == 2 ? 0 : 2 * global_stride);
  float *const first_buffer = streamed + (place.y + 1) * T::ROW + place.x + 1;

  const uint32_t first_cell = column.at(0, 0);
  StoredCell next = load_stored(&view->state, first_cell);
  /* The first two planes complete no cell. */
  uint8_t next_mask = (needs_mask ? view->mask[first_cell] : 0) | (D == 2 ? 0 : MASK_SKIP), mask = MASK_SKIP;
  CellFields next_fields = fields_at(view, first_cell, features);
  Layer rising = {};
  Moments waiting = {};
#pragma unroll 2
  for (int plane = 0; plane < (D == 2 ? 1 : planes); plane++) {
    Moments m;
    decode_cell(&view->fixed, &next, m.of);
    const bool skip = (D == 2 ? next_mask : mask) & MASK_SKIP;
    const CellFields fields = next_fields;
    mask = next_mask;
    column.advance();
    if (D == 3 && plane + 1 < planes) {
      const uint32_t cell = column.at(plane + 1, plane + 1);
      next = load_stored(&view->state, cell);
      if (needs_mask) next_mask = view->mask[cell];
      next_fields = fields_at(view, cell, features);
    }
    const Relaxation r = with_fields(cell_relaxation(view, mask, features), view, fields);
    const Hermite collided = relax_moments(m, &r), relaxed = sends_nothing(mask, features) ? Hermite{} : collided;
    float f[Q];
    expand_relaxed(CUMULANT, &relaxed, f);

    float *const own = first_buffer + (BUFFERS == 2 && plane % 2 ? IN_PLANE * T::THREADS : 0);
    if (BUFFERS == 1 && D == 3) __syncthreads();
    T::send(own, f);
    __syncthreads();
    if (!inside) continue;
    T::receive(own, f);

    m = D == 2 ? moments_of(f) : add_layer(waiting, layer_sums(f, 2 - D), -1);
    if (!skip) store_cell(&view->fixed, &a.next, column.at(plane - (D == 3), plane + 1), m.of, global_cell, seed);
    global_cell += global_stride;
    waiting = add_layer(add_layer(no_moments(), rising, 1), layer_sums(f, 0), 0);
    rising = layer_sums(f, D - 2);
  }
}

template <bool CUMULANT, int FEATURES, int WIDTH, int HEIGHT, int RESIDENT, int BUFFERS, bool BRICKS = false>
static void launch_tiles(Stream stream, const StepArguments *a, int depth) {
  constexpr int threads = Tile<WIDTH, HEIGHT>::THREADS, buffers = D == 2 ? 1 : BUFFERS;
  constexpr int shared_bytes = buffers * IN_PLANE * threads * sizeof(float);
  /* The kernel for all features gets the registers of a whole multiprocessor. */
  const auto kernel = hot_update < CUMULANT, FEATURES, WIDTH, HEIGHT,
             FEATURES == ALL_FEATURES && D == 3 ? (RESIDENT + 1) / 2 : RESIDENT, buffers, BRICKS > ;
  static const bool fits =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes) == cudaSuccess ||
      cudaGetLastError() == cudaSuccess;
  if (BRICKS || a->tiles) {
    if (a->count) kernel<<<a->count, threads, shared_bytes, cuda_stream(stream)>>>(*a, 0, 0, 0);
    return;
  }
  if (!fits)
    return launch_tiles<CUMULANT, FEATURES, 32, 8, SMALL_RESIDENT, 1>(stream, a,
                                                                      depth); /* on a GPU with less shared memory */
  const int *size = a->view.block.size;
  const dim3 grid(divide_up(size[0], WIDTH), divide_up(D == 2 ? a->count : size[1], HEIGHT),
                  D == 2 ? 1 : divide_up(a->count, depth));
  /* A launch has a limit on its blocks along y and z. */
  for (unsigned y = 0; y < grid.y; y += MOST_BLOCKS)
    for (unsigned z = 0; z < grid.z; z += MOST_BLOCKS)
      kernel<<<dim3(grid.x, min(grid.y - y, MOST_BLOCKS), min(grid.z - z, MOST_BLOCKS)), threads, shared_bytes,
               cuda_stream(stream)>>>(*a, depth, (int)y * HEIGHT, (int)z * depth);
}

enum { TILES = 4, DEPTHS = D == 2 ? 1 : 4, SHAPES = TILES * DEPTHS };

template <bool CUMULANT, int FEATURES> static void launch_shape(Stream stream, const StepArguments *a) {
  if (block_has_bricks(&a->view.block))
    return launch_tiles<CUMULANT, FEATURES, BRICK_TILE_WIDTH, BRICK_TILE_HEIGHT, 2, 1, true>(stream, a, 0);
  /* A free surface lists tiles of this shape, and always has a force. */
  if (a->tiles) return launch_tiles<CUMULANT, FEATURES, 32, 8, SMALL_RESIDENT, 1>(stream, a, 0);
  const int most_planes[] = {32, 64, 16, 6};
  const int depth = divide_up(a->count, divide_up(a->count, most_planes[a->shape / TILES]));
  switch (a->shape % TILES) {
  case 0: return launch_tiles<CUMULANT, FEATURES, 32, 13, 2, 1>(stream, a, depth);
  case 1: return launch_tiles<CUMULANT, FEATURES, 32, 13, 2, 2>(stream, a, depth);
  case 2: return launch_tiles<CUMULANT, FEATURES, 32, 8, SMALL_RESIDENT, 1>(stream, a, depth);
  default: return launch_tiles<CUMULANT, FEATURES, 64, (FEATURES == ALL_FEATURES ? 5 : 13), 1, 2>(stream, a, depth);
  }
}

static void sweep(Stream stream, const StepArguments *a) {
  constexpr int BUOYANT = FEATURE_FORCE | FEATURE_BUOYANCY;
  if (Q == 27 && uses_cumulant(&a->view) && a->view.features == (int)FEATURES_OF_EDDIES)
    return launch_shape<(Q != 19), (Q == 27 ? (int)FEATURES_OF_EDDIES : (int)FEATURE_EDDIES)>(stream, a);
  constexpr int DRIVEN = FEATURES_OF_EDDIES | FEATURE_FORCE;
  if constexpr (Q == 27 && !FIXED16)
    if (uses_cumulant(&a->view) && a->view.features == DRIVEN) return launch_shape<true, DRIVEN>(stream, a);
  constexpr int SPLASHING = FEATURE_EDDIES | FEATURE_FORCE;
  if constexpr (D == 3 && !FIXED16)
    if (a->tiles && !block_has_bricks(&a->view.block) && a->view.features == SPLASHING &&
        uses_cumulant(&a->view) == (Q == 27))
      return launch_tiles<Q == 27, SPLASHING, 32, 8, SMALL_RESIDENT, 1>(stream, a, 0);
  if (uses_cumulant(&a->view))
    return (a->view.features == FEATURE_EDDIES ? launch_shape<(Q != 19), FEATURE_EDDIES>
                                               : launch_shape<(Q != 19), ALL_FEATURES>)(stream, a);
  switch (a->view.features) {
  case 0: return launch_shape<false, 0>(stream, a);
  case FEATURE_FORCE: return launch_shape<false, FEATURE_FORCE>(stream, a);
  case BUOYANT: return launch_shape<false, BUOYANT>(stream, a);
  case FEATURE_EDDIES: return launch_shape<false, FEATURE_EDDIES>(stream, a);
  default: return launch_shape<false, ALL_FEATURES>(stream, a);
  }
}
