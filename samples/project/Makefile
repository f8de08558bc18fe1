sum.o: sum.cu
	nvcc -arch=sm_60 -c sum.cu -o sum.o
