_base_ = ['_base_/r18_dcnv2.py', '_base_/datasets/ctw1500.py']
