from solegate.mat.recording import read_walks


def read_strides(path, geometry):
    return [stride for walk in read_walks(path, geometry) for stride in walk]
