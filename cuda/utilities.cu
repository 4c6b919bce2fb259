/* Scan, sort and compaction on the GPU, through CUB. */
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>

extern "C" {
#include "cuda/backend.h"
}
#include "cuda/launch.cuh"
#include "kernels/bounding_box.h"

/* CUB can report its scratch size only with a device open, and `whorl check` opens none. So these are generous bounds.
 * CUB needs a few words for each tile of a thousand items or more, and in a sort a count for each digit in each tile.
 * It returns an error if it is given too little. */
static size_t cub_bytes(Utility utility, size_t count) {
  return round_up((1 << 20) + (utility == UTILITY_SORT ? count : count / 32), 256);
}

static size_t spare_bytes(size_t count) { return round_up(count * sizeof(uint32_t), 256); }

static size_t scratch_bytes(Utility utility, size_t count) {
  if (utility == UTILITY_REDUCE) return reduce_scratch_bytes(count);
  return cub_bytes(utility, count) + (utility == UTILITY_SORT ? 2 * spare_bytes(count) : 0);
}

static void scan(Stream stream, const uint32_t *in, uint32_t *out, size_t count, void *scratch) {
  size_t bytes = cub_bytes(UTILITY_SCAN, count);
  cuda_note(cudaMemsetAsync(out, 0, sizeof *out, cuda_stream(stream)));
  if (count) cuda_note(cub::DeviceScan::InclusiveSum(scratch, bytes, in, out + 1, (int)count, cuda_stream(stream)));
}

static void bring_home(cub::DoubleBuffer<uint32_t> &sorted, uint32_t *home, size_t count, Stream stream) {
  if (sorted.Current() != home)
    cuda_note(cudaMemcpyAsync(home, sorted.Current(), count * sizeof *home, cudaMemcpyDefault, cuda_stream(stream)));
}

static void sort(Stream stream, uint32_t *keys, uint32_t *values, size_t count, void *scratch) {
  if (!count) return;
  size_t bytes = cub_bytes(UTILITY_SORT, count);
  char *spare = static_cast<char *>(scratch) + bytes;
  cub::DoubleBuffer<uint32_t> both_keys(keys, (uint32_t *)spare),
      both_values(values, (uint32_t *)(spare + spare_bytes(count)));
  if (values)
    cuda_note(cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values, (int)count, 0, 32,
                                              cuda_stream(stream)));
  else
    cuda_note(cub::DeviceRadixSort::SortKeys(scratch, bytes, both_keys, (int)count, 0, 32, cuda_stream(stream)));
  bring_home(both_keys, keys, count, stream);
  bring_home(both_values, values, count, stream);
}

struct HasBits {
  const uint8_t *flags;
  uint32_t first;
  uint8_t bits;
  __device__ bool operator()(uint32_t index) const { return flags[index - first] & bits; }
};

static void compact(Stream stream, const uint8_t *flags, uint8_t bits, size_t count, uint32_t first, uint32_t *out,
                    uint32_t *out_count, void *scratch) {
  size_t bytes = cub_bytes(UTILITY_COMPACT, count);
  const auto select = [&](auto list) {
    cuda_note(cub::DeviceSelect::If(scratch, bytes, thrust::counting_iterator<uint32_t>(first), list, out_count, count,
                                    HasBits{flags, first, bits}, cuda_stream(stream)));
  };
  out ? select(out) : select(thrust::make_discard_iterator());
}

const Utilities cuda_utilities = {scratch_bytes, scan, sort, compact, bounding_box};
