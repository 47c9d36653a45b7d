_base_ = ['_base_/r18_dcnv2_paper.py', '_base_/datasets/totaltext.py']
