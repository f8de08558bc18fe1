__global__ void sum(const double *values, int count, double *total)
{
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count)
        atomicAdd(total, values[at]);
}

void add_up(const double *values, int count, double *total)
{
    sum<<<(count + 255) / 256, 256>>>(values, count, total);
    cudaDeviceSynchronize();
}
