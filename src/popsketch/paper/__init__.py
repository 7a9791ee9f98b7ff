"""The experiments of Tasoulis et al. 2014."""
