# Embeddings from another toolkit: the protocol folder holds vectors.h5, .npz, .ark or .scp, and needs no audio.

$(if $(VECTORS),,$(error The vectors system needs vectors.h5, .npz, .ark or .scp in the protocol folder))
$(call needs,backend)

$(call backend,vectors,$(VECTORS),$(VECTORS_STATE))
