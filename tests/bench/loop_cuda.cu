/* The loop that a careful programmer would write by hand for tests/fixtures/blend.cu: the yardstick
 * for gputune's request loop on CUDA. Usage: loop_cuda BATCH IN_FLIGHT STREAMS block|poll SECONDS
 */
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "../fixtures/blend.cu"

namespace
{

constexpr size_t item_floats = 1024;
constexpr int rounds = 8;
constexpr unsigned block_threads = 256;
constexpr double warm_seconds = 0.1;

struct Slot {
    cudaStream_t stream;
    cudaEvent_t done;
    float *host_in, *host_out, *in, *out;
    size_t changed;
};

void must(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    std::fprintf(stderr, "loop_cuda: %s\n", cudaGetErrorString(status));
    std::exit(1);
}

double now_seconds()
{
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double>(now).count();
}

Slot open_slot(cudaStream_t stream, size_t bytes, bool poll)
{
    Slot slot = {};
    slot.stream = stream;
    must(cudaEventCreateWithFlags(&slot.done,
                                  cudaEventDisableTiming | (poll ? 0 : cudaEventBlockingSync)));
    must(cudaMallocHost(&slot.host_in, bytes));
    must(cudaMallocHost(&slot.host_out, bytes));
    must(cudaMalloc(&slot.in, bytes));
    must(cudaMalloc(&slot.out, bytes));
    std::memset(slot.host_in, 0, bytes);
    return slot;
}

void submit(Slot &slot, size_t floats, size_t request)
{
    const size_t bytes = floats * sizeof(float);
    slot.changed = request * 7919 % floats;
    slot.host_in[slot.changed] = static_cast<float>(1 + request % 1009);
    must(cudaMemcpyAsync(slot.in, slot.host_in, bytes, cudaMemcpyHostToDevice, slot.stream));
    blend<<<floats / block_threads, block_threads, 0, slot.stream>>>(slot.in, slot.out, rounds);
    must(cudaMemcpyAsync(slot.host_out, slot.out, bytes, cudaMemcpyDeviceToHost, slot.stream));
    must(cudaEventRecord(slot.done, slot.stream));
}

bool result_is_right(const Slot &slot, bool poll)
{
    while (poll && cudaEventQuery(slot.done) == cudaErrorNotReady)
        continue;
    must(cudaEventSynchronize(slot.done));
    float wanted = slot.host_in[slot.changed];
    for (int round = 0; round < rounds; round++)
        wanted = wanted * 0.999f + 0.5f;
    return std::fabs(slot.host_out[slot.changed] - wanted) <= 1e-4f * wanted;
}

} // namespace

int main(int argc, char **argv)
{
    const size_t batch = argc == 6 ? std::strtoul(argv[1], nullptr, 10) : 0;
    const size_t in_flight = argc == 6 ? std::strtoul(argv[2], nullptr, 10) : 0;
    std::vector<cudaStream_t> streams(argc == 6 ? std::strtoul(argv[3], nullptr, 10) : 0);
    if (batch == 0 || in_flight == 0 || streams.empty()) {
        std::fputs("usage: loop_cuda BATCH IN_FLIGHT STREAMS block|poll SECONDS\n", stderr);
        return 2;
    }
    const bool poll = std::strcmp(argv[4], "poll") == 0;
    const size_t floats = batch * item_floats;
    for (cudaStream_t &stream : streams)
        must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    std::vector<Slot> slots;
    for (size_t i = 0; i < in_flight; i++)
        slots.push_back(open_slot(streams[i % streams.size()], floats * sizeof(float), poll));

    size_t submitted = 0, wrong = 0;
    for (Slot &slot : slots)
        submit(slot, floats, submitted++);
    double throughput = 0;
    for (const double seconds : {warm_seconds, std::strtod(argv[5], nullptr)}) {
        const size_t first = submitted;
        const double start = now_seconds();
        do {
            for (Slot &slot : slots) {
                wrong += !result_is_right(slot, poll);
                submit(slot, floats, submitted++);
            }
        } while (now_seconds() - start < seconds);
        throughput = static_cast<double>((submitted - first) * batch) / (now_seconds() - start);
    }
    must(cudaDeviceSynchronize());
    std::printf("{\"throughput\": %g, \"wrong\": %zu}\n", throughput, wrong);
    return wrong == 0 ? 0 : 1;
}
